WORD = "linked"
