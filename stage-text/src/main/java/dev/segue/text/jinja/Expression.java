package dev.segue.text.jinja;

interface Expression {
    Object value(Variables scope);
}
