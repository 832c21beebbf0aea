import Ambit
import Foundation

// Ambit's side of the benchmarks. It reads a workload as JSON from standard input, and prints JSON.
let arguments = CommandLine.arguments
let modes = [
    "frames", "screens", "screen-edits", "bandwidth", "edits", "live", "cancel", "timeline", "tiles", "phone",
    "history-by-place", "recording", "arrays", "mirrors",
]
guard arguments.count == 3, modes.contains(arguments[1]) else {
    print("Usage: ambit-bench \(modes.joined(separator: "|")) STORE < WORKLOAD")
    exit(2)
}
let url = URL(filePath: arguments[2])
let decoder = JSONDecoder()
decoder.dateDecodingStrategy = .iso8601
let workload = try decoder.decode(Workload.self, from: FileHandle.standardInput.readDataToEndOfFile())
let results: any Encodable =
    switch arguments[1] {
    case "frames": try await timeFrames(of: workload, storeAt: url)
    case "screens": try await timeScreens(of: workload, storeAt: url)
    case "screen-edits": try await timeScreenEdits(of: workload, storeAt: url)
    case "bandwidth": measureBandwidth()
    case "edits": try await timeEdits(of: workload, storeAt: url)
    case "live": try await timeLiveViews(of: workload, storeAt: url)
    case "cancel": try await timeCancelling(of: workload, storeAt: url)
    case "arrays": try await timeArrays(storeAt: url)
    case "mirrors": try await timeMirrors(storeAt: url)
    case "tiles", "phone": try await timeTiles(of: workload, storeAt: url, asPhone: arguments[1] == "phone")
    case "history-by-place": try await timeHistoryByPlace(of: workload, storeAt: url)
    case "recording": try await measureRecording(storeAt: url)
    default: try await timeTimeline(storeAt: url)
    }
print(String(decoding: try JSONEncoder().encode(results), as: UTF8.self))
