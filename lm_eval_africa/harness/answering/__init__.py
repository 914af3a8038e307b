"""Getting an answer for every question: from the store, from the back end, or by asking again."""
