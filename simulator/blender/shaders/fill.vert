/* On the far plane, so that whatever is drawn next lies in front. */
void main()
{
  gl_Position = vec4(position.xy, 1.0, 1.0);
}
