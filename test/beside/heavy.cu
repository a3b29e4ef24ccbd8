//! Returns 16 times its argument, through more live values than 64 registers hold.
__device__ float heavy(const volatile float* ones, float value) {
  constexpr int count = 160;
  float held[count];
#pragma unroll
  for (float& each : held) {
    each = *ones;
  }
#pragma unroll
  for (int k = count - 1; k >= 0; --k) {
    value *= held[k] * *ones;
  }
  return 16 * value;
}
