"""The dialogue line by line, in plain sentences, for pipes and screen readers. Start at `conversation.converse`."""
