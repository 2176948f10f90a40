struct Shot {
  mat4 clip_from_world;
  mat4 sun_from_world;
  vec4 sun;               /* direction to the sun, and its strength */
  vec4 sky;               /* strength, the shadow offset, and the height where shadows end */
  vec4 ground;            /* the light that comes back from below */
  vec4 albedo[MATERIALS]; /* linear colour, and the mask label */
};

struct Frame {
  mat4 world_from_body[BODIES];
};
