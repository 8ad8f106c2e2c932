// The descriptors that weftc inherits from the driver's host.
#pragma once

// Closes all but the standard three, so that no pipe, lock or socket of the host's stays open here.
void descriptors_close_inherited(void);
