/* Average each pixel's four samples. */
void main()
{
  ivec2 corner = 2 * ivec2(gl_FragCoord.xy);
  result = 0.25 * (texelFetch(source, corner, 0) + texelFetch(source, corner + ivec2(1, 0), 0) +
                   texelFetch(source, corner + ivec2(0, 1), 0) + texelFetch(source, corner + ivec2(1, 1), 0));
}
