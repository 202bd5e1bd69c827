// The benchmark's camera. The world is z up, a pose is [x, y, z, yaw, pitch] in metres and degrees,
// and a camera's own axes are forward, left and up.
export const DEGREE = Math.PI / 180;
const NEAR_M = 0.05;

export const plus = (a, b, times = 1) => [0, 1, 2].map((i) => a[i] + times * b[i]);
export const minus = (a, b) => plus(a, b, -1);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const wrapped = (degrees) => degrees - 360 * Math.round(degrees / 360);

export function axes(yaw, pitch) {
  const [cy, sy, cp, sp] = [Math.cos(yaw * DEGREE), Math.sin(yaw * DEGREE), Math.cos(pitch * DEGREE), Math.sin(pitch * DEGREE)];
  return [[cp * cy, cp * sy, sp], [-sy, cy, 0], [-sp * cy, -sp * sy, cp]];
}

export const toCamera = (pose, point) => axes(pose[3], pose[4]).map((axis) => dot(axis, minus(point, pose)));
export const toWorld = (pose, local) => axes(pose[3], pose[4]).reduce((sum, axis, i) => plus(sum, axis, local[i]), pose);

export function lookingAt(position, point) {
  const [x, y, z] = minus(point, position);
  return [...position.slice(0, 3), Math.atan2(y, x) / DEGREE, Math.atan2(z, Math.hypot(x, y)) / DEGREE];
}

// Null for a point behind the camera.
export function pixelOf(lens, pose, point) {
  const [ahead, ...across] = toCamera(pose, point);
  return ahead < NEAR_M ? null : across.map((metres) => lens.size_px / 2 - (lens.focal_px * metres) / ahead);
}

export const isInside = (lens, pixel) => Boolean(pixel?.every((at) => at >= 0 && at < lens.size_px));

// The point that far along the ray through a pixel.
export function along(lens, pose, pixel, metres) {
  const local = [1, ...pixel.map((at) => (lens.size_px / 2 - at) / lens.focal_px)];
  const length = Math.hypot(...local);
  return toWorld(pose, local.map((part) => (part * metres) / length));
}
