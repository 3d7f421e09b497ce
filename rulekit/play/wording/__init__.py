"""The rules in words, for refusals and rulebooks. What has no plain wording raises `Unworded`, and is never quoted."""
