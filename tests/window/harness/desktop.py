"""Plays the rest of the desktop, which WebDriver cannot: a file manager, and a window manager's close button."""

import ctypes as c
import pathlib
import sys


def offer(*paths):
    """Shows a small window at 1450,900 from which these files can be dragged."""
    gtk = c.CDLL("libgtk-3.so.0")
    gtk.gtk_init(None, None)
    gtk.gtk_window_new.restype = c.c_void_p
    popup, first_button, copy = 1, 1 << 8, 2
    window = c.c_void_p(gtk.gtk_window_new(popup))
    gtk.gtk_window_move(window, 1450, 900)
    gtk.gtk_drag_source_set(window, first_button, None, 0, copy)
    gtk.gtk_drag_source_add_uri_targets(window)
    uris = (c.c_char_p * (len(paths) + 1))(*(pathlib.Path(path).as_uri().encode() for path in paths))

    @c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_void_p)
    def hand_over(_window, _context, data):
        gtk.gtk_selection_data_set_uris(c.c_void_p(data), uris)

    gtk.g_signal_connect_data(window, b"drag-data-get", hand_over, None, None, 0)
    gtk.gtk_widget_show_now(window)
    print("ready", flush=True)
    gtk.gtk_main()


class ClientMessage(c.Structure):
    _fields_ = [
        ("type", c.c_int),
        ("serial", c.c_ulong),
        ("send_event", c.c_int),
        ("display", c.c_void_p),
        ("window", c.c_ulong),
        ("message_type", c.c_ulong),
        ("format", c.c_int),
        ("data", c.c_long * 17),
    ]


def close(window):
    """Asks the window with this id to close."""
    x = c.CDLL("libX11.so.6")
    x.XOpenDisplay.restype = c.c_void_p
    display = c.c_void_p(x.XOpenDisplay(None))
    protocols, delete = (x.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
    message = ClientMessage(type=33, window=int(window), message_type=protocols, format=32, data=(delete,))
    x.XSendEvent(display, c.c_ulong(int(window)), 0, c.c_long(0), c.byref(message))
    x.XCloseDisplay(display)


{"offer": offer, "close": close}[sys.argv[1]](*sys.argv[2:])
