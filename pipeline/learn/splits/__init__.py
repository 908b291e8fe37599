"""The kinds of split. Each has a `propose`, from counts to a `Proposal`."""
