from tests.hints import reasoned

CASES = {
    "who_borrows": reasoned("few visits"),
    "association": reasoned("other causes"),
    "review_oak_model": reasoned("Model B"),
    "review_oak_pooling": reasoned("Between"),
    "review_oak_simulation": reasoned("if the model is true"),
}
