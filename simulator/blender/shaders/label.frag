void main()
{
  result = vec4(depth_and_label, 0.0, 1.0);
}
