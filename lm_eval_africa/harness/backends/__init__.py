"""How questions reach each kind of model, and what each accepts and can do."""
