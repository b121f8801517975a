import { expect, test } from 'vitest';
import { ModelError } from './failures.ts';
import { PromptBuilder } from './history.ts';

test('maxOutputTokens is halved on each reply-size failure, down to the minimum', () => {
  const endpoint = { provider: 'openrouter', baseUrl: 'https://models.test/v1', contextTokens: 24_000 };
  const history = new PromptBuilder([{ type: 'user', text: 'Hello' }], endpoint);
  const requestedLimits = [];
  let prompt;
  do requestedLimits.push((prompt = history.buildPrompt([])).maxOutputTokens);
  while (history.adaptToFailure(new ModelError('reply-size', endpoint), prompt));
  expect(requestedLimits).toEqual([6000, 4096, 2048, 1024]);
});
