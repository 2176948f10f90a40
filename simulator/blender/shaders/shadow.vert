/* Depth as the sun sees it. */
void main()
{
  gl_Position = shot.sun_from_world * (frame.world_from_body[int(position.w)] * vec4(position.xyz, 1.0));
}
