import { isRecord } from '../json/objects.ts';
import { FORMAT_MARKER_PATTERN, SECRET_LABEL_PATTERN } from './names.ts';

export const REDACTION_PLACEHOLDER = '[secret withheld]';

/** Matches the suffix of a field name that holds a secret. */
export const SECRET_NAME_PATTERN = /(?:pass(?:word|wd|phrase)|pwd|key|secret|token)$/i;

/** Prefilter: every rule needs one of the `MARKERS`. Most text has none, so the scanner is never loaded. */
const VENDOR_MARKER =
  /sk-|(?:k_live|gsk|hf|npm|lin_api|gh[opsur]|github_pat|ops|shp\w\w|ntn|glc|glsa|vc[piark]|dckr_pat|figd|cfk|cf[ua]t)_|(?:glpat|xai|xapp|xox\w|tskey)-|hv[sbr]\.|dapi[\dA-Fa-f]{8}|A[KS]IA|AIza|SG\.|eyJ|PRIVATE KEY|Bearer |:\/\/[^\s/]{1,400}@/;
const NAME_OR_ESCAPE =
  /(?:pass(?:word|wd|phrase)|_pass|pwd|key|secret|token)\S{0,8}\s*[:=]|hooks\.slack|(?:%|\\x|\\u00)[2-7][\da-f]|:\\\//i;
const MARKERS = [VENDOR_MARKER, NAME_OR_ESCAPE, SECRET_LABEL_PATTERN, FORMAT_MARKER_PATTERN];

/**
 * Returns the JSON `value` with likely secrets redacted from its strings, or the same reference if there are
 * none.
 */
export function redactLikelySecrets<Value>(value: Value): Value | Promise<Value> {
  return mayContainSecret(value)
    ? import('./redact.ts').then(({ redactValue }) => redactValue(value))
    : value;
}

export function mayContainSecret(value: unknown): boolean {
  if (typeof value === 'string') return MARKERS.some((marker) => marker.test(value));
  if (Array.isArray(value)) return value.some(mayContainSecret);
  if (!isRecord(value)) return false;
  for (const name in value) if (SECRET_NAME_PATTERN.test(name) || mayContainSecret(value[name])) return true;
  return value.encoding === 'base64';
}
