"""What a tree is: attributes, splits, conditions and a target. It knows no engine, file or screen."""
