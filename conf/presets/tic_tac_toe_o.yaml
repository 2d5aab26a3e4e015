like: tic_tac_toe
