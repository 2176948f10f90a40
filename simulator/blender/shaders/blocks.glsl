struct Shot {
  mat4 clip_from_world;
  mat4 sun_from_world;
  vec4 sun;               /* direction to the sun, and its strength */
  vec4 sky;               /* strength, and the shadow offset in metres */
  vec4 albedo[MATERIALS]; /* linear colour, and the mask label */
};

struct Frame {
  mat4 world_from_body[BODIES];
};
