"""The command line of the browser that renders pages."""

# Squeal answers a page's requests before they reach the network. These close the network to whatever else there is:
# WebSockets, WebRTC, WebTransport, preconnecting, and the browser's own services.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too
    "--proxy-server=http://proxy.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_COSTLY_FEATURES = (
    # The one spare process serves one profile. Each tab is a profile, so it would be replaced at every navigation.
    "SpareRendererForSitePerProcess",
    "RenderDocument",  # a new frame and compositor for every document
    "WebUIOmniboxPopup",  # the address bar's menus are pages, which each window would load
    "WebUIOmniboxAimPopup",
)
# In a process of its own, a sandboxed frame's scripts may run before the one that takes WebRTC away.
_UNSAFE_FEATURES = ("IsolateSandboxedIframes",)
# Chromium heeds only the last --disable-features, so ours has to repeat Playwright's.
_DISABLED_BY_PLAYWRIGHT = (
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
SWITCHES = (
    *_NO_NETWORK,
    f"--disable-features={','.join(_COSTLY_FEATURES + _UNSAFE_FEATURES + _DISABLED_BY_PLAYWRIGHT)}",
    "--block-new-web-contents",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=1024",
    "--disable-gpu",
)
