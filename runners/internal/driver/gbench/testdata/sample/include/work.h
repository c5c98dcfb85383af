#include <cstdio>
#include <cstdlib>

inline void mark() {
  if (const char* path = std::getenv("SAMPLE_MARKS")) {
    std::FILE* file = std::fopen(path, "a");
    std::fputs("WHERE\n", file);
    std::fclose(file);
  }
}

inline int work() {
  volatile int sum = 0;
  for (int i = 0; i < 1000; i++) sum = sum + i;
  return sum;
}
