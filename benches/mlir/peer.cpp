// MLIR's side of the benchmark. It mirrors src/ours.rs, and src/peer.rs builds and drives it.
//
// Standard input holds orders. "keys <load> <count> <hits>" is followed by the distinct keys and then
// by the keys to hit. "run <locking> <threads> <with hits>" takes one sample in a new context, and
// answers "<fill ns> <hit ns> <distinct handles>".

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OperationSupport.h"

#include <atomic>
#include <chrono>
#include <iostream>
#include <sched.h>
#include <thread>

using namespace mlir;
using Clock = std::chrono::steady_clock;

// As in src/load.rs.
constexpr unsigned kPool = 512;

struct Load {
  std::string name;
  // Every key's bytes, or its numbers, end to end. Key i runs from ends[i] to ends[i + 1].
  std::string text;
  std::vector<uint32_t> numbers, ends;
  size_t size, hits;
};

struct Order {
  bool locking, withHits;
  unsigned threads;
};

static std::vector<int> cores;

template <typename Intern>
static void sample(const Load &load, Order order, Intern intern) {
  std::atomic<unsigned> arrived{0};
  std::vector<std::array<Clock::time_point, 4>> times(order.threads);
  auto work = [&](unsigned thread) {
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(cores[thread % cores.size()], &core);
    sched_setaffinity(0, sizeof core, &core);
    auto meet = [&](unsigned round) {
      for (++arrived; arrived < round * order.threads;)
        std::this_thread::yield();
      return Clock::now();
    };
    auto callEach = [&](size_t first, size_t key, size_t end) {
      for (; key < end; ++key)
        asm volatile("" : : "r"(intern(first + key)));
    };
    auto share = [&](size_t count, unsigned part) { return count * part / order.threads; };

    times[thread][0] = meet(1);
    callEach(0, share(load.size, thread), share(load.size, thread + 1));
    times[thread][1] = Clock::now();
    meet(2);
    if (!order.withHits)
      return;
    callEach(0, 0, load.size);
    times[thread][2] = meet(3);
    callEach(load.size, share(load.hits, thread), share(load.hits, thread + 1));
    times[thread][3] = Clock::now();
  };
  std::vector<std::thread> others;
  for (unsigned thread = 1; thread < order.threads; ++thread)
    others.emplace_back(work, thread);
  work(0);
  for (std::thread &other : others)
    other.join();

  for (int phase : {0, 2}) {
    auto first = times[0][phase], last = times[0][phase + 1];
    for (auto &time : times)
      first = std::min(first, time[phase]), last = std::max(last, time[phase + 1]);
    std::cout << std::chrono::nanoseconds(last - first).count() << ' ';
  }
  llvm::DenseSet<const void *> distinct;
  for (size_t i = 0; order.withHits && i < load.size; ++i)
    distinct.insert(intern(i));
  std::cout << distinct.size();
}

static void run(const Load &load, Order order) {
  MLIRContext context(order.locking ? MLIRContext::Threading::ENABLED
                                    : MLIRContext::Threading::DISABLED);
  MLIRContext *cx = &context;
  auto text = [&](size_t key) {
    return StringRef(load.text.data() + load.ends[key], load.ends[key + 1] - load.ends[key]);
  };
  auto numbers = [&](size_t key) { return &load.numbers[load.ends[key]]; };
  ArrayRef<uint32_t> used(load.numbers);
  used = used.take_front(load.ends[load.size + (order.withHits ? load.hits : 0)]);

  if (load.name == "string")
    return sample(load, order, [&](size_t key) {
      return StringAttr::get(cx, text(key)).getAsOpaquePointer();
    });
  if (load.name == "operation-name")
    return sample(load, order, [&](size_t key) {
      return OperationName(text(key), cx).getAsOpaquePointer();
    });
  if (load.name == "integer-type")
    return sample(load, order, [&](size_t key) {
      const uint32_t *n = numbers(key);
      return IntegerType::get(cx, n[0], IntegerType::SignednessSemantics(n[1])).getAsOpaquePointer();
    });
  if (load.name == "affine")
    return sample(load, order, [&](size_t key) {
      const uint32_t *n = numbers(key);
      return (getAffineDimExpr(n[0], cx) * n[1] + n[2]).getAsOpaquePointer();
    });
  if (load.name == "function-type") {
    std::vector<Type> types;
    for (uint32_t number : used)
      types.push_back(IntegerType::get(cx, number + 1));
    return sample(load, order, [&](size_t key) {
      ArrayRef<Type> all(&types[load.ends[key]], load.ends[key + 1] - load.ends[key]);
      return FunctionType::get(cx, all.drop_back(), all.take_back()).getAsOpaquePointer();
    });
  }
  std::vector<NamedAttribute> pool, entries;
  for (unsigned i = 0; i < kPool; ++i) {
    std::string name{char('a' + i / 26), char('a' + i % 26)};
    pool.emplace_back(StringAttr::get(cx, name + "_name"), IntegerAttr::get(IntegerType::get(cx, 64), i));
  }
  for (uint32_t number : used)
    entries.emplace_back(pool[number / kPool].getName(), pool[number % kPool].getValue());
  sample(load, order, [&](size_t key) {
    ArrayRef<NamedAttribute> all(&entries[load.ends[key]], load.ends[key + 1] - load.ends[key]);
    return DictionaryAttr::get(cx, all).getAsOpaquePointer();
  });
}

static Load readLoad() {
  Load load;
  std::cin >> load.name >> load.size >> load.hits;
  size_t count = load.size + load.hits, length;
  bool isText = load.name == "string" || load.name == "operation-name";
  load.ends.push_back(0);
  for (std::string word; count--;) {
    if (isText) {
      std::cin >> word;
      load.text += word;
    } else {
      for (std::cin >> length; length--;)
        std::cin >> load.numbers.emplace_back();
    }
    load.ends.push_back(isText ? load.text.size() : load.numbers.size());
  }
  return load;
}

int main() {
  std::ios::sync_with_stdio(false);
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed))
      cores.push_back(core);

  Load load;
  for (std::string verb; std::cin >> verb;) {
    if (verb == "keys") {
      load = readLoad();
    } else {
      Order order;
      std::cin >> order.locking >> order.threads >> order.withHits;
      run(load, order);
      // Only now, so that freeing the context does not overlap the other side's sample.
      std::cout << std::endl;
    }
  }
}
