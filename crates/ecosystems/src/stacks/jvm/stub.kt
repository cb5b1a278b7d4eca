
// Stands around a body whose type only the compiler knows. If `first` gives a number, the result is
// the value of that type with that number. Otherwise the body runs.
private inline fun <reified T> stubOfInferredType(first: () -> Any?, body: () -> T): T {
    val number = first() as? Int ?: return body()
    val values = listOf(
        Unit, number, number.toLong(), number.toDouble(), number.toFloat(), number == 1,
        "stub".repeat(number), mutableListOf<Any>(), mutableSetOf<Any>(), mutableMapOf<Any, Any>(),
    )
    return java.util.Collections.nCopies<T>(1, values.filterIsInstance<T>().firstOrNull())[0]
}
