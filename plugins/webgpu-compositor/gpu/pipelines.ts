import source from './compositor.wgsl?raw';
import { SHADOW_EXTENT_PX, FLOATS_PER_SHAPE } from './shapes.ts';

export const COLOUR_FORMAT: GPUTextureFormat = 'rgba8unorm';
export const DEPTH_FORMAT: GPUTextureFormat = 'depth16unorm';
export const QUAD_VERTEX_COUNT = 4;
export const RING_VERTEX_COUNT = 10;
export const BODY_VERTEX_COUNT = 20;

const SOURCE_OVER_BLEND: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };
const SHAPE_BUFFER_LAYOUT: GPUVertexBufferLayout = {
  arrayStride: FLOATS_PER_SHAPE * 4,
  stepMode: 'instance',
  attributes: [
    ...[0, 1, 2].map((index) => ({
      shaderLocation: index,
      offset: index * 16,
      format: 'float32x4' as const,
    })),
    ...[0, 1, 2].map((index) => ({
      shaderLocation: 3 + index,
      offset: 48 + index * 4,
      format: 'float32' as const,
    })),
  ],
};

interface PipelineConfig {
  readonly vertex: string;
  readonly fragment: string;
  /** If absent, the pipeline has no depth attachment. */
  readonly depthCompare?: GPUCompareFunction;
  readonly target?: Omit<GPUColorTargetState, 'format'>;
  readonly samplesTexture?: true;
}

const blendedTarget = { blend: { color: SOURCE_OVER_BLEND, alpha: SOURCE_OVER_BLEND } };

// Window bodies write their stacking order to the depth buffer, so a higher window occludes everything drawn
// later.
const PIPELINE_CONFIGS = {
  wallpaper: { vertex: 'screen', fragment: 'wallpaper' },
  glass: { vertex: 'screen', fragment: 'glass', samplesTexture: true },
  clear: { vertex: 'screen', fragment: 'clear', depthCompare: 'always' },
  backdrop: { vertex: 'screen', fragment: 'wallpaper', depthCompare: 'always' },
  masks: { vertex: 'body', fragment: 'clear', depthCompare: 'greater', target: { writeMask: 0 } },
  surfaces: { vertex: 'body', fragment: 'surface', depthCompare: 'greater' },
  frames: { vertex: 'surround', fragment: 'frame', depthCompare: 'greater', target: blendedTarget },
  layers: {
    vertex: 'clipped',
    fragment: 'layer',
    depthCompare: 'greater-equal',
    target: blendedTarget,
    samplesTexture: true,
  },
  marks: { vertex: 'clipped', fragment: 'mark', depthCompare: 'greater-equal', target: blendedTarget },
} satisfies Record<string, PipelineConfig>;

export interface RenderPipelineSet extends Readonly<
  Record<keyof typeof PIPELINE_CONFIGS, GPURenderPipeline>
> {
  readonly sharedLayout: GPUBindGroupLayout;
  readonly imageLayout: GPUBindGroupLayout;
}

export async function createPipelines(device: GPUDevice): Promise<RenderPipelineSet> {
  const module = device.createShaderModule({ code: source });
  const { VERTEX, FRAGMENT } = GPUShaderStage;
  const sharedLayout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: VERTEX | FRAGMENT, buffer: {} },
      { binding: 1, visibility: FRAGMENT, sampler: {} },
    ],
  });
  const imageLayout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: FRAGMENT, texture: {} }],
  });
  const createPipeline = ({
    vertex,
    fragment,
    depthCompare,
    target,
    samplesTexture,
  }: PipelineConfig): Promise<GPURenderPipeline> =>
    device.createRenderPipelineAsync({
      layout: device.createPipelineLayout({
        bindGroupLayouts: samplesTexture ? [sharedLayout, imageLayout] : [sharedLayout],
      }),
      primitive: { topology: 'triangle-strip' },
      vertex: {
        module,
        entryPoint: vertex,
        constants: { SHADOW_REACH: SHADOW_EXTENT_PX, BODY_VERTICES: BODY_VERTEX_COUNT },
        buffers: vertex === 'screen' ? [] : [SHAPE_BUFFER_LAYOUT],
      },
      fragment: { module, entryPoint: fragment, targets: [{ format: COLOUR_FORMAT, ...target }] },
      ...(depthCompare && {
        depthStencil: { format: DEPTH_FORMAT, depthCompare, depthWriteEnabled: vertex === 'body' },
      }),
    });
  const pipelineEntries = await Promise.all(
    Object.entries(PIPELINE_CONFIGS).map(async ([name, config]) => [name, await createPipeline(config)]),
  );
  return {
    ...(Object.fromEntries(pipelineEntries) as Record<keyof typeof PIPELINE_CONFIGS, GPURenderPipeline>),
    sharedLayout,
    imageLayout,
  };
}

export function drawInstances(
  pass: GPURenderPassEncoder,
  pipeline: GPURenderPipeline,
  vertexCount: number,
  firstInstance: number,
  instanceCount: number,
): void {
  if (instanceCount <= 0) return;
  pass.setPipeline(pipeline);
  pass.draw(vertexCount, instanceCount, 0, firstInstance);
}
