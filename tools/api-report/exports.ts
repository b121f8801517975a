import { relative, resolve } from 'node:path';
import {
  API,
  SignatureKind,
  SymbolFlags,
  TypeFormatFlags,
  type Checker,
  type Symbol as TypeScriptSymbol,
  type Type,
} from 'typescript/sync';

const FORMAT_FLAGS = TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
/** The other two reports give these as JSON Schema, which is shorter than zod's types. */
const SCHEMA_TYPE = /\b(Syscall(?=<Zod)|Zod[A-Z]\w+)/;

const isProjectSymbol = (symbol: TypeScriptSymbol | undefined): symbol is TypeScriptSymbol =>
  symbol?.declarations.some(({ path }) => !/node_modules|bundled:/.test(relative('.', path))) ?? false;

/** Lists each named project type that an export can reach, since a caller uses its members without importing it. */
class TypeCollector {
  readonly lines = new Set<string>();
  readonly #checker: Checker;
  readonly #visitedIds = new Set<number>();

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  formatType(type: Type, flags: TypeFormatFlags = FORMAT_FLAGS): string {
    const text = this.#checker.typeToString(type, undefined, flags);
    const schemaType = SCHEMA_TYPE.exec(text)?.[1];
    if (schemaType) return schemaType;
    this.#visitType(type);
    return text;
  }

  #visitType(type: Type): void {
    if (this.#visitedIds.has(type.id)) return;
    this.#visitedIds.add(type.id);
    const checker = this.#checker;
    const [symbol, alias] = [type.getSymbol(), type.getAliasSymbol()];
    if (isProjectSymbol(alias)) {
      const definition = this.formatType(
        checker.getDeclaredTypeOfSymbol(alias),
        FORMAT_FLAGS | TypeFormatFlags.InTypeAlias,
      );
      this.lines.add(`${alias.name} = ${definition}`);
    }
    if (type.isUnionType() || type.isIntersectionType())
      for (const part of type.getTypes()) this.#visitType(part);
    if (type.isTypeReference()) for (const part of checker.getTypeArguments(type)) this.#visitType(part);
    if (!type.isObjectType() || !isProjectSymbol(symbol)) return;

    const isNamed = (symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class)) !== 0;
    const declaredType = isNamed ? checker.getDeclaredTypeOfSymbol(symbol) : type;
    if (declaredType.id !== type.id) return this.#visitType(declaredType);
    for (const member of checker.getPropertiesOfType(type)) {
      if (!isProjectSymbol(member) || /[#@]/.test(member.name)) continue;
      const text = this.formatType(checker.getTypeOfSymbol(member));
      const optionalMark = member.flags & SymbolFlags.Optional ? '?' : '';
      if (isNamed) this.lines.add(`${symbol.name}.${member.name}${optionalMark}: ${text}`);
    }
    for (const signature of checker.getSignaturesOfType(type, SignatureKind.Call)) {
      for (const parameter of signature.getParameters()) this.#visitType(checker.getTypeOfSymbol(parameter));
      this.#visitType(checker.getReturnTypeOfSignature(signature));
    }
  }
}

/** `entryPoints` maps an import specifier to its source file. */
export function reportExports(entryPoints: ReadonlyMap<string, string>): string[] {
  using api = new API({ cwd: process.cwd() });
  const [project] = api.createSnapshot({ openProjects: [resolve('tsconfig.json')] }).getProjects();
  if (!project) throw new Error('tsconfig.json could not be opened.');
  const { checker, program } = project;
  const collector = new TypeCollector(checker);
  const exportLines = [...entryPoints].flatMap(([specifier, path]) => {
    const sourceFile = program.getSourceFile(resolve(path));
    const module = sourceFile && checker.getSymbolAtLocation(sourceFile);
    if (!module) throw new Error(`The entry point ${path} is not a module of tsconfig.json.`);
    return checker.getExportsOfModule(module).map((exported) => {
      const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      if (symbol.flags & SymbolFlags.Type) collector.formatType(checker.getDeclaredTypeOfSymbol(symbol));
      const type =
        symbol.flags & SymbolFlags.Value ? collector.formatType(checker.getTypeOfSymbol(symbol)) : 'type';
      return `${specifier} ${exported.name}: ${type}`;
    });
  });
  return [...exportLines.toSorted(), '', ...[...collector.lines].toSorted()];
}
