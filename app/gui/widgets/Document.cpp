#include "app/gui/widgets/Document.h"

#include "app/gui/App.h"
#include "core/text/TextStructure.h"

#include <condition_variable>
#include <list>
#include <sys/resource.h>

namespace tilescope::gui {

Document::Document(Text earlier, Text later)
    : before(std::move(earlier)), after(std::move(later)),
      diff(before && before != after ? diffLines(*before, *after) : LineDiff()),
      functions(functionLines(*after)), scripts(scriptLines(*after, functions)),
      rowsByMode{DiffRows(diff, after->lineCount(), DiffMode::After),
                 DiffRows(diff, after->lineCount(), DiffMode::Inline),
                 DiffRows(diff, after->lineCount(), DiffMode::SideBySide)} {}

namespace {

class Documents {
public:
  ~Documents() {
    {
      std::scoped_lock lock(mutex);
      stopping = true;
    }
    changed.notify_all();
    thread.join();
  }

  std::shared_ptr<const Document> get(const Document::Text &before, const Document::Text &after,
                                      bool urgent) {
    std::unique_lock lock(mutex);
    auto found = llvm::find_if(entries, [&](const std::shared_ptr<Entry> &entry) {
      return entry->before == before && entry->after == after;
    });
    bool isNew = found == entries.end();
    if (isNew)
      found = entries.insert(entries.end(), std::make_shared<Entry>(Entry{before, after}));
    entries.splice(entries.begin(), entries, found);
    std::shared_ptr<Entry> entry = entries.front();
    if (entries.size() > kept)
      entries.pop_back();
    if (entry->document)
      return entry->document;
    if (urgent)
      wanted = entry;
    changed.notify_all();
    // Most texts take less than a frame, and then nothing flickers.
    if (urgent && isNew)
      changed.wait_for(lock, std::chrono::milliseconds(5),
                       [&] { return entry->document != nullptr; });
    return entry->document;
  }

private:
  struct Entry {
    Document::Text before, after;
    std::shared_ptr<const Document> document;
  };
  static constexpr size_t kept = 12;
  /// Requests that this many others have followed are those of steps that the user has passed.
  static constexpr size_t worthDoing = 5;

  std::shared_ptr<Entry> nextJob() {
    if (std::shared_ptr<Entry> entry = wanted.lock(); entry && !entry->document)
      return entry;
    size_t seen = 0;
    for (const std::shared_ptr<Entry> &entry : entries)
      if (++seen <= worthDoing && !entry->document)
        return entry;
    return nullptr;
  }

  void work() {
    // On Linux this is for the calling thread alone, which then gives way to drawing.
    setpriority(PRIO_PROCESS, 0, 5);
    std::unique_lock lock(mutex);
    while (!stopping) {
      std::shared_ptr<Entry> job = nextJob();
      if (!job) {
        changed.wait(lock);
        continue;
      }
      lock.unlock();
      auto document = std::make_shared<Document>(job->before, job->after);
      lock.lock();
      job->document = std::move(document);
      changed.notify_all();
      wakeWindow();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  /// The most recently used first.
  std::list<std::shared_ptr<Entry>> entries;
  std::weak_ptr<Entry> wanted;
  bool stopping = false;
  std::thread thread{[this] { work(); }};
};

Documents &documents() {
  static Documents all;
  return all;
}

} // namespace

std::shared_ptr<const Document> documentFor(const Document::Text &before,
                                            const Document::Text &after) {
  std::shared_ptr<const Document> document = documents().get(before, after, true);
  if (!document)
    markUnsettled();
  return document;
}

void prepareDocument(const Document::Text &before, const Document::Text &after) {
  documents().get(before, after, false);
}

} // namespace tilescope::gui
