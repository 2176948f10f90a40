"""What each stage of training draws its batches from, and the losses that it minimises."""
