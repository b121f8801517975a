export type ProviderProtocol = 'anthropic' | 'responses' | 'gemini' | 'chat';

export const PROVIDER_IDS = [
  'anthropic',
  'openai',
  'google',
  'openrouter',
  'ollama',
  'lm-studio',
  'openai-compatible',
] as const;
export type ProviderId = (typeof PROVIDER_IDS)[number];

export interface ProviderPreset {
  readonly title: string;
  readonly protocol: ProviderProtocol;
  readonly baseUrl: string;
  /** The default, unless the endpoint reports a context size or the operator sets one. */
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  readonly supportsPdf: boolean;
  /**
   * For a self-hosted server: instructions for the two settings that most often cause failures, CORS and
   * context size.
   */
  readonly selfHosted?: {
    readonly getCorsHint: (origin: string) => string;
    readonly raiseContextHint: string;
  };
}

export const PROVIDER_PRESETS: Readonly<Record<ProviderId, ProviderPreset>> = {
  anthropic: {
    title: 'Anthropic',
    protocol: 'anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    contextTokens: 200_000,
    maxOutputTokens: 32_000,
    supportsPdf: true,
  },
  openai: {
    title: 'OpenAI',
    protocol: 'responses',
    baseUrl: 'https://api.openai.com/v1',
    contextTokens: 128_000,
    maxOutputTokens: 16_384,
    supportsPdf: true,
  },
  google: {
    title: 'Google Gemini',
    protocol: 'gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    contextTokens: 200_000,
    maxOutputTokens: 32_000,
    supportsPdf: true,
  },
  openrouter: {
    title: 'OpenRouter',
    protocol: 'chat',
    baseUrl: 'https://openrouter.ai/api/v1',
    contextTokens: 128_000,
    maxOutputTokens: 16_384,
    supportsPdf: true,
  },
  ollama: {
    title: 'Ollama',
    protocol: 'chat',
    baseUrl: 'http://localhost:11434/v1',
    contextTokens: 32_768,
    maxOutputTokens: 16_384,
    supportsPdf: false,
    selfHosted: {
      getCorsHint: (origin) => `Set OLLAMA_ORIGINS=${origin} and restart Ollama.`,
      raiseContextHint:
        'Raise the context length to 32k in Ollama’s settings. Without its app, set OLLAMA_CONTEXT_LENGTH=32768 or more and restart Ollama.',
    },
  },
  'lm-studio': {
    title: 'LM Studio',
    protocol: 'chat',
    baseUrl: 'http://localhost:1234/v1',
    contextTokens: 32_768,
    maxOutputTokens: 16_384,
    supportsPdf: false,
    selfHosted: {
      getCorsHint: () => 'Turn on “Enable CORS” in LM Studio’s server settings.',
      raiseContextHint: 'Load the model again in LM Studio, with a Context Length of 32768 or more.',
    },
  },
  'openai-compatible': {
    title: 'OpenAI-compatible',
    protocol: 'chat',
    baseUrl: '',
    contextTokens: 128_000,
    maxOutputTokens: 8192,
    supportsPdf: true,
    selfHosted: {
      getCorsHint: (origin) =>
        `Allow ${origin} in the server’s CORS settings: OLLAMA_ORIGINS in Ollama, “Enable CORS” in LM Studio, --allowed-origins in vLLM.`,
      raiseContextHint: 'Give the server a context of 32768 tokens or more, or choose another model.',
    },
  },
};
