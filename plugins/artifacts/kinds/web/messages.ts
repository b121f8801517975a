/** Style sheets are text, and every other file is bytes. */
export type SiteFiles = ReadonlyMap<string, string | Uint8Array>;

/** From the host to the wrapper page, with a port for the reply. */
export interface PageRenderRequest {
  readonly path: string;
  readonly html: string;
  readonly files: SiteFiles;
}

/** `missing` lists the references that resolve to no project file. */
export type PageRenderResponse = { readonly missing: readonly string[] } | { readonly error: string };
