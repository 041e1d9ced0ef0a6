"""Reading opponents: working out what they hold from the moves that they have made.

It is Bayes' rule. A world is as likely as the opponents were to make their moves, had they held its
hands. The modules follow the steps:

1. `opponent_model` says who each opponent may be: a prior over some kinds of player.
2. `kinds` makes the queries. A query asks one kind what it would have played at one of the
   opponent's past choices, with one possible hand. `readable` refuses agents that cannot answer.
3. `holdings` finds hands that explain all of one opponent's choices, and weighs them.
4. `belief` draws a hand and a kind for each opponent, such that no card is held twice, and
   shuffles the other unseen cards into the stock. That is a world.
5. `rollouts` plays cards out in those worlds, with each opponent playing on as the kind that it is
   there. `race` shares a budget of such rollouts between the cards that may be the best.
"""
