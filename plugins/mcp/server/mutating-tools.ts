import { Catalog, FamilyMemberRegistry, type PluginContext } from '../../../microkernel/index.ts';

export function createMutatingToolResolver(context: PluginContext): (name: string) => string | undefined {
  const declaredSyscalls = context.resolve(Catalog).flatMap(({ provides }) => provides.syscalls);
  return (toolName) => {
    const syscall = [...declaredSyscalls, ...context.resolve(FamilyMemberRegistry).all()].find(
      ({ name, wireName }) => name === toolName || wireName === toolName,
    );
    return syscall?.effect === 'read' ? undefined : (syscall?.wireName ?? toolName);
  };
}
