import {
  Braces,
  ChartColumn,
  CodeXml,
  FileText,
  FileWarning,
  Globe,
  LayoutPanelTop,
  Table,
} from 'lucide-preact';
import type { ComponentType } from 'preact';

type Icon = ComponentType<{ size?: number }>;

const ICONS = new Map<string | undefined, Icon>(
  Object.entries({
    document: FileText,
    code: CodeXml,
    data: Braces,
    table: Table,
    chart: ChartColumn,
    ui: LayoutPanelTop,
    web: Globe,
  }),
);

export function getKindIcon(kind: string | undefined): Icon {
  return ICONS.get(kind) ?? FileWarning;
}
