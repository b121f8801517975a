// Positions are CSS pixels from the canvas's top-left corner. Colours have premultiplied alpha.

struct Uniforms {
  area: vec2f,
  pixel: f32,
  wallpaper: vec4f,
  glows: array<vec4f, 3>,
  surface: vec4f,
  line: vec4f,
  accent: vec4f,
}

// `style` is a window's shadow level (0 none, 1 unfocused, 2 focused), or a mark's fill opacity.
struct Shape {
  @location(0) rect: vec4f,
  @location(1) clip: vec4f,
  @location(2) window: vec4f,
  @location(3) depth: f32,
  @location(4) radius: f32,
  @location(5) style: f32,
}

struct Point {
  @builtin(position) position: vec4f,
  @location(0) at: vec2f,
  @location(1) @interpolate(flat) rect: vec4f,
  @location(2) @interpolate(flat) window: vec4f,
  @location(3) @interpolate(flat) radius: f32,
  @location(4) @interpolate(flat) style: f32,
}

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var linearSampler: sampler;
@group(1) @binding(0) var image: texture_2d<f32>;

override SHADOW_REACH: f32;
override BODY_VERTICES: u32;

fn getCorner(index: u32) -> vec2f {
  return vec2f(f32(index & 1u), f32(index >> 1u));
}

fn toClipSpace(fraction: vec2f, depth: f32) -> vec4f {
  return vec4f(fraction.x * 2 - 1, 1 - fraction.y * 2, depth, 1);
}

fn createPoint(shape: Shape, at: vec2f) -> Point {
  return Point(toClipSpace(at / u.area, shape.depth), at, shape.rect, shape.window, shape.radius, shape.style);
}

fn createClippedPoint(shape: Shape, at: vec2f) -> Point {
  return createPoint(shape, clamp(at, shape.clip.xy, shape.clip.xy + shape.clip.zw));
}

fn getDistance(rect: vec4f, radius: f32, at: vec2f) -> f32 {
  let beyond = abs(at - rect.xy - rect.zw / 2) - rect.zw / 2 + radius;
  return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0) - radius;
}

fn getCoverage(distance: f32) -> f32 {
  return saturate(0.5 - distance / u.pixel);
}

@vertex fn screen(@builtin(vertex_index) index: u32) -> Point {
  return createPoint(Shape(), getCorner(index) * u.area);
}

@fragment fn clear() -> @location(0) vec4f {
  return vec4f();
}

fn blendGlow(under: vec3f, colour: vec4f, centre: vec2f, radii: vec2f, at: vec2f) -> vec3f {
  return mix(under, colour.rgb, saturate(1 - length((at / u.area - centre) / radii)));
}

@fragment fn wallpaper(point: Point) -> @location(0) vec4f {
  var colour = blendGlow(u.wallpaper.rgb, u.glows[2], vec2f(0.85, 0), vec2f(0.5, 0.6), point.at);
  colour = blendGlow(colour, u.glows[1], vec2f(1, 1), vec2f(0.6, 0.7), point.at);
  colour = blendGlow(colour, u.glows[0], vec2f(0.08, 0), vec2f(0.7, 0.8), point.at);
  // Dithering prevents banding in low-contrast gradients.
  let dither = fract(dot(point.position.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
  return vec4f(colour + dither / 255, 1);
}

// A polygon, because discarding the corners of a quad would turn off early depth tests.
@vertex fn body(@builtin(vertex_index) index: u32, shape: Shape) -> Point {
  let steps = BODY_VERTICES / 4u;
  let row = index / 2u;
  let lower = row >= steps;
  let angle = f32(select(row, row - 1u, lower)) / f32(steps - 1u) * 1.5707963;
  let side = vec2f(f32(index & 1u) * 2 - 1, select(-1.0, 1.0, lower));
  let centre = shape.rect.xy + shape.rect.zw / 2 + side * (shape.rect.zw / 2 - shape.radius);
  let at = centre + shape.radius * vec2f(side.x * sin(angle), -cos(angle));
  // Clamping at the clip rectangle would distort a rounded corner, so the rectangle is expanded by the
  // radius.
  return createPoint(shape, clamp(at, shape.clip.xy - shape.radius, shape.clip.xy + shape.clip.zw + shape.radius));
}

@fragment fn surface() -> @location(0) vec4f {
  return u.surface;
}

// A ring-shaped strip, since no fragment is drawn inside the window.
@vertex fn surround(@builtin(vertex_index) index: u32, shape: Shape) -> Point {
  let turn = index / 2u % 4u;
  let corner = getCorner(turn ^ (turn >> 1u));
  let reach = select(SHADOW_REACH * shape.style / 2, -shape.radius / 3, (index & 1u) == 1u);
  return createClippedPoint(shape, shape.rect.xy - reach + corner * (shape.rect.zw + 2 * reach));
}

fn getShadow(point: Point, drop: f32, blur: f32) -> f32 {
  return 1 - smoothstep(-blur, blur, getDistance(point.rect, point.radius + blur / 2, point.at - vec2f(0, drop)));
}

@fragment fn frame(point: Point) -> @location(0) vec4f {
  let lift = max(point.style, 1);
  let darkness = (0.04 + 0.12 * lift) * getShadow(point, 12 * lift, 32 * lift) + (0.04 + 0.04 * lift) * getShadow(point, lift, 3 * lift);
  let distance = getDistance(point.rect, point.radius, point.at);
  let colour = mix(vec4f(0.063, 0.063, 0.125, 1) * darkness, u.line, getCoverage(distance - 1));
  return colour * (1 - getCoverage(distance));
}

@vertex fn clipped(@builtin(vertex_index) index: u32, shape: Shape) -> Point {
  return createClippedPoint(shape, shape.rect.xy + getCorner(index) * shape.rect.zw);
}

@fragment fn mark(point: Point) -> @location(0) vec4f {
  let distance = getDistance(point.rect, point.radius, point.at);
  return u.accent * getCoverage(distance) * mix(1, point.style, getCoverage(distance + 2));
}

@fragment fn layer(point: Point) -> @location(0) vec4f {
  let at = (point.at - point.rect.xy) / point.rect.zw;
  // A minified texture needs several samples per pixel.
  let step = fwidth(at);
  let spread = step / 4 * saturate(step * vec2f(textureDimensions(image)) - 1);
  var colour = vec4f();
  for (var corner = 0u; corner < 4u; corner++) {
    colour += textureSampleLevel(image, linearSampler, at + (getCorner(corner) * 2 - 1) * spread, 0);
  }
  return colour / 4 * getCoverage(getDistance(point.window, point.radius, point.at));
}

@fragment fn glass(point: Point) -> @location(0) vec4f {
  var behind = vec3f();
  for (var y = -2.0; y <= 2; y += 1) {
    for (var x = -2.0; x <= 2; x += 1) {
      behind += textureSampleLevel(image, linearSampler, (point.at + vec2f(x, y) * 8) / u.area, 0).rgb * (3 - abs(x)) * (3 - abs(y));
    }
  }
  // Tinted enough that the title stays readable over black or white.
  return vec4f(mix(behind / 81, u.surface.rgb, 0.72), 1);
}
