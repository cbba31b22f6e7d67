"""Reading other formats as documents."""
