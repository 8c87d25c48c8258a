// Loaded through LD_PRELOAD. The wall clock of the process stands at the instant in the file that LACKMUS_CLOCK names.
// With LACKMUS_CLOCK_SHIFT in its place, the clock runs, shifted by what that file says.
// Monotonic clocks run on, and every sleep and timed wait takes as long as it was meant to.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define DIGITS 13
#define SECOND 1000000000LL
#define MILLISECOND 1000000LL
#define NO_SHIFT (5000000000000LL * MILLISECOND)
// A deadline before 2001 is on a monotonic clock, and one after 2255 stands for "never".
#define IS_DATE(seconds) ((seconds) >= 1000000000LL && (seconds) < 9000000000LL)
// This kind needs no allocation, which a signal handler must not make.
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))
// The C library's own function of that name.
#define REAL(name) ({ static void *found; (__typeof__(&name))(found ? found : (found = find(#name))); })

static const volatile char *digits;
static int (*real_clock_gettime)(clockid_t, struct timespec *);
static int is_postgres, runs;
// What this thread was last told, in nanoseconds; and in Postgres, when that was on the monotonic clock.
PER_THREAD int64_t last_told, last_told_at;
PER_THREAD int has_slept;

static void *find(const char *name) {
#ifdef __GLIBC__
  // Some releases would else give the condition variables of before 2003.
  void *versioned = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (versioned) return versioned;
#endif
  return dlsym(RTLD_NEXT, name);
}

__attribute__((constructor)) static void open_clock(void) {
  real_clock_gettime = REAL(clock_gettime);
  is_postgres = dlsym(RTLD_DEFAULT, "PostgresMain") != NULL;
  const char *path = getenv("LACKMUS_CLOCK");
  runs = !path;
  if (runs) path = getenv("LACKMUS_CLOCK_SHIFT");
  if (!path) return;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  void *mapped = mmap(NULL, DIGITS, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (mapped != MAP_FAILED) digits = mapped;
}

static int read_real(clockid_t clock, struct timespec *time) {
  // An allocator may ask before the constructor has run, and dlsym() allocates.
  return real_clock_gettime ? real_clock_gettime(clock, time) : syscall(SYS_clock_gettime, clock, time);
}

static int64_t real_now(clockid_t clock) {
  struct timespec time;
  read_real(clock, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

static struct timespec timespec_of(int64_t nanoseconds) {
  return (struct timespec){.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
}

// Reads until two readings agree, since the file may be written meanwhile.
static int64_t instant(void) {
  for (int64_t earlier = -1;;) {
    int64_t ms = 0;
    for (int place = 0; place < DIGITS; place++) ms = 10 * ms + (digits[place] - '0');
    if (ms == earlier) return ms * MILLISECOND;
    earlier = ms;
  }
}

// Postgres times deadlock detection, its timeouts and pg_sleep() by the wall clock. It checks them in the handler of
// SIGALRM, where that signal is blocked, and after a timed wait. Only there does it see the time that has really passed.
static int64_t now_in_postgres(void) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  int checks_timer = has_slept || sigismember(&blocked, SIGALRM);
  has_slept = 0;
  if (checks_timer && last_told) return last_told + real_now(CLOCK_MONOTONIC) - last_told_at;
  last_told_at = real_now(CLOCK_MONOTONIC);
  return last_told = instant();
}

int epoll_wait(int set, struct epoll_event *events, int most, int timeout) {
  int result = REAL(epoll_wait)(set, events, most, timeout);
  has_slept = timeout > 0;
  return result;
}

static int64_t now(void) {
  if (!digits) return real_now(CLOCK_REALTIME);
  if (runs) return real_now(CLOCK_REALTIME) + (instant() - NO_SHIFT);
  return is_postgres ? now_in_postgres() : (last_told = instant());
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE) return read_real(clock, time);
  *time = timespec_of(now());
  return 0;
}

int timespec_get(struct timespec *time, int base) {
  if (base != TIME_UTC) return REAL(timespec_get)(time, base);
  *time = timespec_of(now());
  return base;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  if (zone) syscall(SYS_gettimeofday, NULL, zone);
  struct timespec told = timespec_of(now());
  *time = (struct timeval){.tv_sec = told.tv_sec, .tv_usec = told.tv_nsec / 1000};
  return 0;
}

time_t time(time_t *copy) {
  // Postgres schedules only its housekeeping by this, such as checkpoints, which a leap in time need not set off.
  time_t seconds = (is_postgres ? real_now(CLOCK_REALTIME) : now()) / SECOND;
  if (copy) *copy = seconds;
  return seconds;
}

// The kernel waits by the real clock. The thread has worked out its deadline from what it was last told.
static struct timespec real_deadline(const struct timespec *deadline) {
  if (!digits || !IS_DATE(deadline->tv_sec)) return *deadline;
  int64_t wait = deadline->tv_sec * SECOND + deadline->tv_nsec - (runs ? now() : last_told ? last_told : instant());
  return timespec_of(real_now(CLOCK_REALTIME) + (wait > 0 ? wait : 0));
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
  struct timespec real = flags & TIMER_ABSTIME ? real_deadline(time) : *time;
  return REAL(clock_nanosleep)(clock, flags, &real, rest);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
  struct timespec real = real_deadline(deadline);
  return REAL(pthread_cond_timedwait)(condition, mutex, &real);
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
  struct timespec real = real_deadline(deadline);
  return REAL(pthread_mutex_timedlock)(mutex, &real);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
  struct timespec real = real_deadline(deadline);
  return REAL(sem_timedwait)(semaphore, &real);
}
