export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data: blob:",
  "frame-src 'self'",
  "manifest-src 'self'",
  "worker-src 'self'",
  // The operator can name any model endpoint or MCP server. 'self' is for the relay's WebSocket.
  "connect-src 'self' https: http:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  'trusted-types dompurify service-worker',
].join('; ');

export const WEB_PREVIEW_PAGE = 'artifact-preview.html';
export const SANDBOX_PAGE = 'plugin-sandbox.html';
/** These pages have their own CSP, so a server must not add `CONTENT_SECURITY_POLICY` to them. */
export const FRAMED_PAGES = [WEB_PREVIEW_PAGE, SANDBOX_PAGE];

/** The only script that the `service-worker` policy above can name. */
export const SERVICE_WORKER_FILENAME = 'service-worker.js';
