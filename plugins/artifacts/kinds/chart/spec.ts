import * as z from 'zod';
import { dataFields } from '../declarative/data.ts';
import { LabelSchema } from '../declarative/grammar.ts';
import { MAX_CHART_SERIES } from '../limits.ts';

const commonFields = { title: LabelSchema.optional(), ...dataFields };
const aggregate = z.enum(['sum', 'mean', 'count']).optional();
const axisFields = { x: LabelSchema, xLabel: LabelSchema.optional(), yLabel: LabelSchema.optional() };
const measureFields = {
  ...commonFields,
  ...axisFields,
  y: z.union(
    [LabelSchema, z.array(LabelSchema).min(1).max(MAX_CHART_SERIES)],
    'expected a field name or a list of them',
  ),
  series: LabelSchema.optional(),
};

export const ChartSpec = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.literal(['line', 'area']), ...measureFields, aggregate }),
    z.strictObject({
      type: z.literal('bar'),
      ...measureFields,
      aggregate,
      stacked: z.boolean().optional(),
      horizontal: z.boolean().optional(),
    }),
    z.strictObject({ type: z.literal('scatter'), ...measureFields, label: LabelSchema.optional() }),
    z.strictObject({
      type: z.literal('pie'),
      ...commonFields,
      label: LabelSchema,
      value: LabelSchema,
      aggregate,
    }),
    z.strictObject({
      type: z.literal('heatmap'),
      ...commonFields,
      ...axisFields,
      y: LabelSchema,
      value: LabelSchema,
      aggregate,
    }),
  ],
  'expected a chart whose type is line, bar, area, scatter, pie or heatmap',
);
export type ChartSpec = z.infer<typeof ChartSpec>;
