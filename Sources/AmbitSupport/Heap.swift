/// A binary min-heap. Only indices move, so elements may be large. A popped element's memory is not freed until the
/// heap is.
@usableFromInline
package struct Heap<Element: Comparable> {
    @usableFromInline var elements: [Element] = []
    @usableFromInline var order: [Int] = []

    @inlinable
    package init() {}

    @inlinable
    package var least: Element? { order.first.map { elements[$0] } }

    @inlinable
    package mutating func insert(_ element: Element) {
        order.append(elements.count)
        elements.append(element)
        var child = order.count - 1
        while child > 0, precedes(child, (child - 1) / 2) {
            order.swapAt(child, (child - 1) / 2)
            child = (child - 1) / 2
        }
    }

    @inlinable
    package mutating func popLeast() -> Element? {
        guard !order.isEmpty else { return nil }
        order.swapAt(0, order.count - 1)
        let least = order.removeLast()
        var parent = 0
        while case var child = 2 * parent + 1, child < order.count {
            if child + 1 < order.count, precedes(child + 1, child) { child += 1 }
            guard precedes(child, parent) else { break }
            order.swapAt(child, parent)
            parent = child
        }
        return elements[least]
    }

    @inlinable
    func precedes(_ one: Int, _ other: Int) -> Bool { elements[order[one]] < elements[order[other]] }
}
