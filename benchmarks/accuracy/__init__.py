"""False errors on working applications, and real crashes caught after one library is swapped."""
