/* Light each vertex twice, in sun and in shade, so that a fragment only has to choose. */
vec3 display(vec3 linear)
{
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main()
{
  mat4 world_from_body = frame.world_from_body[int(position.w)];
  vec3 point = (world_from_body * vec4(position.xyz, 1.0)).xyz;
  vec3 facing = normalize(mat3(world_from_body) * normal); /* a pose may scale its body */
  vec3 albedo = shot.albedo[int(material)].rgb;
  float sun = shot.sun.w * max(dot(facing, shot.sun.xyz), 0.0);
  vec3 sky = mix(shot.ground.rgb, vec3(0.97 * shot.sky.x), 0.5 + 0.5 * facing.z);
  shaded = display(albedo * sky);
  sunlit = display(albedo * (sky + sun));
  /* Stepping off the surface by shot.sky.y keeps it from shadowing itself. */
  in_sun.xyz = (shot.sun_from_world * vec4(point + facing * shot.sky.y, 1.0)).xyz * 0.5 + 0.5;
  in_sun.w = point.z - shot.sky.z;
  in_sun.xy = in_sun.xy * (SHADOW_SIZE - 2.0) + 1.0;
  gl_Position = shot.clip_from_world * vec4(point, 1.0);
}
