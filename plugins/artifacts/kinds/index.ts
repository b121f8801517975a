import { createLazyLoader } from '../../../microkernel/index.ts';
import type { ProjectValidator, AuthoringGuide, ArtifactKind, ArtifactRenderer } from './project.ts';

interface KindModules {
  readonly render: () => Promise<{ render: ArtifactRenderer }>;
  readonly guide: () => Promise<{ guide: AuthoringGuide }>;
  /** Only the declarative kinds have a grammar to validate. */
  readonly check?: () => Promise<{ check: ProjectValidator }>;
}

/** Each module is loaded lazily. */
export const KIND_MODULES: Record<ArtifactKind, KindModules> = {
  document: {
    render: createLazyLoader(() => import('./document/render.ts')),
    guide: () => import('./document/guide.ts'),
  },
  code: {
    render: createLazyLoader(() => import('./code/render.ts')),
    guide: () => import('./code/guide.ts'),
  },
  data: {
    render: createLazyLoader(() => import('./data/render.ts')),
    guide: () => import('./data/guide.ts'),
  },
  table: {
    render: createLazyLoader(() => import('./table/render.ts')),
    guide: () => import('./table/guide.ts'),
    check: createLazyLoader(() => import('./table/check.ts')),
  },
  chart: {
    render: createLazyLoader(() => import('./chart/render.ts')),
    guide: () => import('./chart/guide.ts'),
    check: createLazyLoader(() => import('./chart/check.ts')),
  },
  ui: {
    render: createLazyLoader(() => import('./ui/render.ts')),
    guide: () => import('./ui/guide.ts'),
    check: createLazyLoader(() => import('./ui/check.ts')),
  },
  web: { render: createLazyLoader(() => import('./web/render.ts')), guide: () => import('./web/guide.ts') },
};

const KIND_BY_FILENAME: readonly (readonly [RegExp, ArtifactKind])[] = [
  [/\.(?:md|markdown)$/i, 'document'],
  [/\.json$/i, 'data'],
  [/\.[ct]sv$/i, 'table'],
  [/\.html?$/i, 'web'],
];

export function inferKind(name: string): ArtifactKind {
  return KIND_BY_FILENAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'code';
}
