void main()
{
  gl_Position = shot.clip_from_world * (frame.world_from_body[int(position.w)] * vec4(position.xyz, 1.0));
  depth_and_label = vec2(gl_Position.w, shot.albedo[int(material)].w);
}
