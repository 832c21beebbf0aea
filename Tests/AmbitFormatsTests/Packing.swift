import AmbitCZlib
import Foundation

@testable import TestSupport

func littleEndian(_ value: Int, _ size: Int) -> [UInt8] {
    (0..<size).map { UInt8(truncatingIfNeeded: value >> (8 * $0)) }
}

private func deflated(_ bytes: [UInt8]) -> [UInt8] {
    var length = compressBound(uLong(bytes.count))
    var output = [UInt8](repeating: 0, count: Int(length))
    compress(&output, &length, bytes, uLong(bytes.count))
    return Array(output[2..<Int(length) - 4])
}

private func checksum(_ bytes: [UInt8]) -> [UInt8] { littleEndian(Int(crc32(0, bytes, uInt(bytes.count))), 4) }

func gzipped(_ data: Data) -> Data {
    let bytes = Array(data)
    return Data(
        [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3] + deflated(bytes) + checksum(bytes) + littleEndian(bytes.count, 4))
}

func zipped(_ entries: KeyValuePairs<String, String>) -> Data {
    var (body, list) = (Data(), Data())
    for (name, text) in entries {
        let (bytes, packed) = (Array(text.utf8), deflated(Array(text.utf8)))
        let sizes = [littleEndian(packed.count, 4), littleEndian(bytes.count, 4), littleEndian(name.utf8.count, 4)]
        let facts = Array(([[20, 0, 0, 0, 8, 0, 0, 0, 0, 0], checksum(bytes)] + sizes).joined())
        list += [[0x50, 0x4B, 1, 2, 20, 0], facts, littleEndian(0, 10), littleEndian(body.count, 4), Array(name.utf8)]
            .joined()
        body += [[0x50, 0x4B, 3, 4], facts, Array(name.utf8), packed].joined()
    }
    let counts = [littleEndian(entries.count, 2), littleEndian(entries.count, 2), littleEndian(list.count, 4)]
    return body + list + ([[0x50, 0x4B, 5, 6, 0, 0, 0, 0]] + counts + [littleEndian(body.count, 6)]).joined()
}
