import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretMatch } from './rules.ts';
import { isPlaceholder } from './values.ts';

type CreateRule = NonNullable<(typeof rules)[number]['create']>;
type Context = Parameters<CreateRule>[0];
type Source = Parameters<NonNullable<ReturnType<CreateRule>['file']>>[0];

/**
 * The enabled rules. Excluded: the one that honours `secretlint-disable`, one that reads the file system,
 * those for passwords in URLs, which cover too few schemes, and those for vendors that rules.ts covers.
 */
const KINDS = new Map(
  Object.entries({
    '1password': '1Password token',
    anthropic: 'Anthropic API key',
    aws: 'AWS secret key',
    cloudflare: 'Cloudflare token',
    databricks: 'Databricks token',
    docker: 'Docker token',
    figma: 'Figma token',
    github: 'GitHub token',
    grafana: 'Grafana token',
    'hashicorp-vault': 'Vault token',
    notion: 'Notion token',
    linear: 'Linear API key',
    npm: 'npm token',
    openai: 'OpenAI API key',
    privatekey: 'private key',
    sendgrid: 'SendGrid API key',
    shopify: 'Shopify token',
    slack: 'Slack token',
    tailscale: 'Tailscale key',
    vercel: 'Vercel token',
  }).map(([name, kind]) => [`@secretlint/secretlint-rule-${name}`, kind]),
);

/**
 * Runs the rules without `lintSource`, whose profiler leaks the performance marks of every call for the life
 * of the page.
 */
export function findSecretlintMatches(text: string): SecretMatch[] {
  const matches: SecretMatch[] = [];
  const source = { content: text, filePath: 'content.txt', ext: '.txt', contentType: 'text' } as Source;
  for (const rule of rules) {
    const kind = KINDS.get(rule.meta.id);
    if (kind === undefined) continue;
    const context: Context = {
      sharedOptions: {},
      // A real message would quote the value.
      createTranslator: () => () => ({ message: '', messageId: '', data: undefined }),
      ignore: () => {},
      report: ({ range: [from, to] }) => {
        const value = text.slice(from, to);
        // A vendor's prefix before a few short words is prose.
        if (/[a-z\d]{10}/i.test(value) && !isPlaceholder(value)) matches.push({ kind, from, to });
      },
    };
    void rule.create?.(context, {}).file?.(source);
  }
  return matches;
}
