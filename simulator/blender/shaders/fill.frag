void main()
{
  result = background;
}
