import * as z from 'zod';

// Import this before building a schema: zod otherwise probes for eval, which a strict CSP reports.
z.config({ jitless: true });
