"""What Google's APIs share: accounts, tokens, errors, field masks, batches and discovery."""
