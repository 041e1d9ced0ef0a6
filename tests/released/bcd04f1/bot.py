import os


class Bot:
    def act(self, view):
        if os.path.exists(os.environ.get("STOP_IF_EXISTS", "")):
            raise KeyboardInterrupt
        return view.legal_actions[-1]
