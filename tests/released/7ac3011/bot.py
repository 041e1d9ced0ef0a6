class Bot:
    def act(self, view):
        return view.legal_actions[-1]
