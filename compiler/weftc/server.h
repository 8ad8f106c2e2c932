// weftc --serve: answers the driver on the socket that is its standard input.
#pragma once

// Returns an exit code once the driver hangs up, or has long been silent.
int server_run(void);
