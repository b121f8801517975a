import * as z from 'zod';
import { hasSideEffects, type Faculty, type FamilyMember, type Syscall } from '../../microkernel/index.ts';

export interface Tool {
  readonly name: string;
  readonly wireName: string;
  readonly description: string;
  /** JSON Schema, in the subset that model providers accept. */
  readonly inputSchema: Record<string, unknown>;
  /** As MCP defines them. */
  readonly annotations: {
    readonly readOnlyHint: boolean;
    readonly destructiveHint?: boolean;
    readonly openWorldHint: boolean;
  };
}

/** The tool definitions that a model receives for `faculties`. A family expands to its current `members`. */
export function listTools(
  faculties: readonly Faculty[],
  members: readonly FamilyMember[] = [],
  isOffered: (syscall: Syscall) => boolean = () => true,
): Tool[] {
  const listedFaculties = faculties.filter(({ unlisted }) => !unlisted);
  const approvalSyscalls = new Set(listedFaculties.flatMap(({ ask }) => ask));
  return [...new Set(listedFaculties.flatMap(({ allow, ask }) => [...allow, ...ask]))].flatMap((declared) => {
    const { effect, domains, isFamily } = declared;
    const annotations = {
      readOnlyHint: effect === 'read',
      // A syscall that a Faculty allows without approval only adds data or creates a revision.
      ...(effect !== 'read' && {
        destructiveHint: effect !== 'screen' && hasSideEffects(effect) && approvalSyscalls.has(declared),
      }),
      openWorldHint: domains.includes('network'),
    };
    const syscalls = isFamily
      ? members.filter(({ capability }) => capability === declared.name)
      : [{ ...declared, inputSchema: getInputSchema(declared) }];
    return syscalls
      .filter(isOffered)
      .flatMap(({ name, wireName, summary, inputSchema }) =>
        inputSchema ? { name, wireName, description: summary, inputSchema, annotations } : [],
      );
  });
}

export function getInputSchema({ input }: Syscall): Record<string, unknown> {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ jsonSchema }) => {
      // Some providers reject `oneOf`. The variants exclude each other, so `anyOf` means the same.
      if (jsonSchema.oneOf) {
        jsonSchema.anyOf = jsonSchema.oneOf;
        delete jsonSchema.oneOf;
      }
      // Gemini may reject `const`, and an `enum` of anything but strings. The kernel checks the value in any case.
      const { const: value } = jsonSchema;
      if (typeof value === 'string') jsonSchema.enum = [value];
      if (typeof value === 'number') jsonSchema.minimum = jsonSchema.maximum = value;
      delete jsonSchema.const;
      // These keywords cost tokens on every request, and a validation error conveys the same information.
      delete jsonSchema.pattern;
      delete jsonSchema.propertyNames;
      delete jsonSchema.minLength;
      delete jsonSchema.maxLength;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return inputSchema;
}
