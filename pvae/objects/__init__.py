"""The PVAE that finds objects, and relates words and movements to them."""
