void main()
{
  /* The map's border is kept clear, so points beyond it are in the sun. */
  ivec2 texel = ivec2(clamp(in_sun.xy, 0.0, SHADOW_SIZE - 1.0));
  bool hidden = in_sun.w < 0.0 && texelFetch(source, texel, 0).r < min(in_sun.z, 1.0);
  result = vec4(hidden ? shaded : sunlit, 1.0);
}
