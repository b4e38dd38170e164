/* exits COUNT PROGRAM [ARGUMENT...]: each run must end with status 0, and leave no process behind. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (prctl(PR_SET_CHILD_SUBREAPER, 1)) return perror("cannot adopt orphans"), 1;
    for (int run = 1; run <= atoi(argv[1]); run++) {
        int status = -1;
        pid_t child = fork();
        if (!child) execv(argv[2], argv + 2), _exit(127);
        if (waitpid(child, &status, 0) != child || status) return fprintf(stderr, "run %d has status %#x\n", run, status), 1;
        /* An idle compiler would leave by itself after ten seconds. */
        for (int waits = 0; waitpid(-1, NULL, WNOHANG) >= 0; usleep(2000))
            if (++waits > 4000) return fprintf(stderr, "run %d has left a process\n", run), 1;
    }
    return 0;
}
